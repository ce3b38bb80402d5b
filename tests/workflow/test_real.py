"""The fMRI study on someone's own table, which needs no download."""


def test_a_table_without_subjects_runs_the_same_study(new_workflow, root):
    workflow = new_workflow()
    table = str(root / "examples/scans.csv")
    workflow.configure(
        fmri={
            "table": table,
            "subject_column": None,
            "ignore": ["volume"],
            "halves": 2,
            "other_bins": [2, 3],
        },
        contexts={"smoothing_grid": [0, 1]},
    )
    workflow.run("results/tables/claims_real.csv", "results/tables/sensitivity_real.csv")
    assert len(workflow.table("fmri")) == 2 * 7 * 4
    assert len(workflow.table("oyen_table1").dropna()) == len(workflow.table("oyen_table2")) == 4
    assert set(workflow.table("claims_real").verdict) == {"not run"}
    varied = workflow.table("sensitivity_real")
    assert list(varied.setting.unique()) == ["default", "bins=2", "subject=1"]
    assert "not run" not in set(varied.query("setting == 'subject=1'").verdict)
    assert set(workflow.table("oyen_table1").chance) == {25}
    assert not (workflow.folder / "data").exists()
