from multibn.studies.workflow.entries import missing_packages, plan_entries

SCREENS = config.get("screens", {"names": [], "methods": []})
SCREEN_METHODS = plan_entries(SCREENS["methods"], {"seed": config["seed"]}, {})
SCREEN_STEMS = ["screens"] if SCREENS["names"] else []

if SCREEN_STEMS:

    rule study_screens:
        input:
            learners=learner_files(entry["name"] for entry in SCREEN_METHODS),
        output:
            **figure_files(["screens"], "Real data"),
            table="results/tables/screens.csv",
        log:
            "results/logs/study_screens.log",
        conda:
            "../../environment.yml"
        resources:
            **per_attempt(mem_mb=2000, runtime=30),
        params:
            settings=SCREENS,
            methods=SCREEN_METHODS,
            skipped=missing_packages(SCREEN_METHODS),  # So that installing a rival reruns it.
            data_dir=config["data_dir"],
            seed=config["seed"],
            library=LIBRARY,
        script:
            "../scripts/study_screens.py"
