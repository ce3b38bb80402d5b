# Every setting of the studies; docs/configuration.md says more. Edit this file, or override
# some keys with --configfile mine.yaml or --config 'contexts={replicates: 20}'.

seed: 0 # every random draw follows from it
data_dir: data # where `snakemake real` keeps its downloads
replicates_per_job: null # null puts all in one job; on a cluster, a small number makes more jobs

# Study 1, of Lagani, Tsamardinos and Triantafyllou: PC on a mixture of five experiments.
interventions:
  # Any that pgmpy ships, a BIF or XMLBIF file's path, or random DAGs: {variables: 30, density: 0.1}.
  # Add `states: continuous` to those for linear Gaussian ones.
  networks: [alarm, insurance, hailfinder]
  sample_sizes: [50, 100, 300, 500, 700, 1000] # rows in each experiment; [] skips the study
  replicates: 5
  # order-search is ours, and empty is the graph with no edges. Add yours as file.py:function.
  # For another setting of a method: {name: basic, label: strict, options: {significance: 0.01}}.
  methods: [naive-merging, basic, s-merging, order-search, empty]
  learner_options: {} # keywords for those of your own learners that take them

  targets: 5 # manipulated variables in E2 and E3; E4 and E5 have one more
  manipulation: uniform # uniform | fixed | random | soft

  test: g2 # g2 | pearson
  df: adjusted # adjusted | plain
  colliders: max-p # max-p | first
  significance: 0.05
  max_conditioning: 3 # null for no limit

# Study 1 on measurements, with Fisher's z. Replicates and PC's choices are those of `interventions`.
continuous:
  networks: [ecoli70, magic-niab, arth150]
  sample_sizes: [100, 300, 1000] # rows in each experiment; [] skips the study
  methods: [naive-merging, basic, s-merging, empty]
  targets: 5
  manipulation: random # cuts a target from its parents and moves its mean; uniform only cuts

# `snakemake hidden`: study 1's methods under --hidden, with some common causes left unmeasured.
# The experiments and PC's choices are those of `interventions`.
hidden:
  networks: [alarm, insurance]
  sample_sizes: [100, 300, 1000, 3000] # rows in each experiment
  replicates: 10
  variables: 4 # how many are hidden, of those that have several children and are no targets

# Study 2, of Oyen and Lane: a network for each of the 2^conditions contexts of a hypercube.
contexts:
  conditions: [1, 2, 3]
  sample_sizes: [10, 25, 50, 100, 200, 500, 1000, 2000] # design `all`: rows in every context
  scarce_sample_sizes: [0, 10, 25, 50, 100, 200, 500, 1000] # design `scarce`: rows in the last one
  other_rows: 1000 # design `scarce`: rows in each of the others
  test_rows: 5000 # holdout rows in each context
  replicates: 10
  # posterior is ours. Add yours as file.py:function.
  methods: [independent, global, multitask, smooth, empty, posterior]
  learner_options: {} # keywords for those of your own learners that take them

  variables: 10 # all binary
  fan_in: exactly # parents of a node in a fresh DAG: exactly (2) | up-to (0, 1 or 2)
  smoothness: 0.8 # at 0 the contexts' DAGs are unrelated, and at 1 identical
  combine: sum # how a context inherits arcs from several others: sum | mean
  dirichlet: 10 # each row of a probability table is Dirichlet(10, 10)

  score: bdeu # bdeu | bic; holdout_score uses it too
  ess: 10 # BDeu's equivalent sample size, and the parameters' prior
  moves: joint # joint | single
  smoothing: cv # the paper's alpha: a number from 0 to 1, or cv to pick it from the grid
  smoothing_grid: [0, 0.03, 0.1, 0.2, 0.35, 0.6, 1]
  folds: 3

# Smooth against Multitask on larger cubes. Replicates and choices are those of `contexts`.
cube_growth:
  conditions: [2, 3, 4, 5, 6]
  sample_sizes: [200] # rows in every context; [] skips the study

# `snakemake sensitivity`: the papers' methods at the settings above, then with each of these
# changes alone. Any choice of either study may be listed.
sensitivity:
  replicates: 50
  settings:
    - interventions: {manipulation: fixed}
    - interventions: {manipulation: random}
    - interventions: {df: plain}
    - interventions: {test: pearson}
    - interventions: {colliders: first}
    - contexts: {fan_in: up-to}
    - contexts: {smoothness: 0.5}
    - contexts: {smoothness: 0.95}
    - contexts: {combine: mean}
    - contexts: {ess: 1}
    - contexts: {moves: single}
    - contexts: {smoothing: 0.2}
    - contexts: {dirichlet: 1}
    - contexts: {score: bic}

# `snakemake multiverse`: the papers' methods with these choices varied jointly, at the sizes and
# replicates above. Any choice of either study may be listed; [] leaves it as above. A value that
# differs from what the paper states is a departure, and is counted apart. See docs/reproduction.md.
multiverse:
  confirmation_replicates: 20 # the best reading runs again with this many, from seed + 1
  interventions:
    choices:
      manipulation: [uniform, fixed, random, soft] # soft is a departure
      df: [adjusted, plain]
      colliders: [max-p, first]
      test: [g2, pearson] # pearson is a departure
    # How many settings have open choices only, and how many have a departure. A number spreads
    # them evenly over the combinations, and null takes every combination.
    open_settings: null
    departure_settings: 8
  contexts:
    choices:
      fan_in: [exactly, up-to]
      smoothness: [0.5, 0.8, 0.95]
      score: [bdeu, bic]
      ess: [1, 10]
      moves: [joint, single]
      smoothing: [cv, 0.2, 0.5]
      combine: [sum, mean] # mean is a departure
      dirichlet: [10, 1] # 1 is a departure
    open_settings: 48
    departure_settings: 8

# `snakemake rivals`: other libraries' learners beside ours, on the data of `interventions` and with
# its choices. Those that are not installed are skipped. See docs/workflow.md.
rivals:
  networks: null # null takes those of `interventions`
  sample_sizes: [300]
  replicates: 2
  time_limit: 30 # CPU seconds for one method on one data set
  methods:
    - order-search
    - s-merging
    - global
    - naive-merging
    - empty
    # These cannot use targets, so each gets all rows pooled, and then the observational ones alone.
    - name: multibn.studies.rivals.peers:pgmpy_pc
      label: pgmpy PC
    - name: multibn.studies.rivals.peers:pgmpy_pc
      label: pgmpy PC (observational)
      options: {rows: observational}
    - name: multibn.studies.rivals.peers:pgmpy_hill_climbing
      label: pgmpy hill climbing
    - name: multibn.studies.rivals.peers:pgmpy_hill_climbing
      label: pgmpy hill climbing (observational)
      options: {rows: observational}
    - name: multibn.studies.rivals.peers:pyagrum_miic
      label: pyAgrum MIIC
    - name: multibn.studies.rivals.peers:pyagrum_miic
      label: pyAgrum MIIC (observational)
      options: {rows: observational}
    - name: multibn.studies.rivals.peers:pybnesian_hill_climbing
      label: PyBNesian hill climbing
    - name: multibn.studies.rivals.peers:pybnesian_hill_climbing
      label: PyBNesian hill climbing (observational)
      options: {rows: observational}

# `snakemake robustness`: simulated worlds that break the default model. See docs/robustness.md.
robustness:
  worlds:
    [none, hidden factors, hidden pairs, curves, counts, feedback, ordinal scales, donors, heavy tails,
     single cells, cohort]
  variables: 15
  rows: 1000 # with feedback these are the controls, and each knock-out has a fifth as many
  replicates: 10
  methods: [default, auto, matching] # matching is the option made for each world
  time_limit: 60 # CPU seconds for a rival on one table
  # Those that are not installed are skipped. FLOP and FCI cannot use targets, so they get the rows
  # without a knock-out. GIES gets them all, and does better with FLOP's penalty than with its own.
  rivals:
    - {name: "multibn.studies.rivals.peers:flop", label: FLOP, options: {rows: observational}}
    - {name: "multibn.studies.rivals.peers:gies", label: GIES, options: {penalty: 2}}
    - {name: "multibn.studies.rivals.peers:fci", label: FCI, options: {rows: observational}}

# `snakemake real`: the second paper's fMRI study. It learns with the score, ess, moves and
# smoothing of `contexts`. See docs/real-data.md.
fmri:
  # A table with a row per volume, in time order, and a column per region. With null, the Sherlock
  # data are fetched into data_dir. They stand in for the paper's PBAIC data.
  table: null
  conditions: [speech, music] # the columns whose combinations are the contexts
  run_column: run
  subject_column: subject # null when the table holds one subject
  ignore: [] # any other columns that are not regions
  train_run: 1
  test_run: 2
  subject: 2 # the one subject of the paper's tables
  bins: 3 # quantile bins, cut on each subject's training run
  other_bins: [2, 4, 5] # O7 and O8 are judged again with each, and on each subject alone
  measurements: true # and once more without bins, beside quadratic discriminant analysis
  halves: 10 # how many random halves of the training run to learn from

# `snakemake real`: Sachs's flow cytometry, against the consensus graph.
sachs:
  # The methods that learn one graph for all experiments, each with the library's defaults.
  # naive-merging, s-merging and global run once more, with the targets as indicator variables.
  methods: [naive-merging, basic, s-merging, global, order-search, empty]
  # order-search runs once more with this many resamples (0: don't), and keeps the edges
  # that have at least this confidence.
  bootstrap: 200
  confidence: 0.85

# `snakemake real`: the logs of the same study's intensities, on the paper's nine files and on all 14.
sachs_raw:
  # Each with the library's defaults. Rivals that are not installed are skipped; [] skips the study.
  methods:
    - order-search
    - {name: order-search, label: order-search (declared targets), options: {find_targets: false}}
    - s-merging
    - empty
    # FLOP cannot use targets. It gets the files pooled, centred one by one, and those without any.
    - {name: "multibn.studies.rivals.peers:flop", label: FLOP}
    - name: multibn.studies.rivals.peers:flop
      label: FLOP (centred)
      options: {rows: centred}
    - name: multibn.studies.rivals.peers:flop
      label: FLOP (observational)
      options: {rows: observational}
    # GIES gets the declared targets, with its own penalty and then with that of the others.
    - {name: "multibn.studies.rivals.peers:gies", label: GIES}
    - {name: "multibn.studies.rivals.peers:gies", label: GIES (penalty 2), options: {penalty: 2}}

# `snakemake real`: simulated fMRI of 50 subjects, against the arcs that were simulated.
netsim:
  simulations: [sim01, sim02, sim04, sim08, sim21, sim26] # [] skips the study
  subjects: 10 # in each of the disjoint groups that are pooled
  other_subjects: [1, 5, 25, 50] # the same with each of these
  # Each with the library's defaults, and then directed by skew. Missing rivals are skipped.
  methods:
    - order-search
    - {name: "multibn.studies.netsim.partial_correlation:learn", label: partial correlation}
    - {name: "multibn.studies.rivals.peers:flop", label: FLOP}
    - empty
  slow_methods: # only at `subjects`: this one takes half a minute on a group of sim04
    - {name: "multibn.studies.rivals.peers:direct_lingam", label: DirectLiNGAM}
  by_subject: # a network for each subject of a group, on those of the simulations above
    simulations: [sim26]
    methods: [smooth, independent, empty]
  changes: # between two groups of sim21, which differ in one arc, and two of sim01, which don't
    subjects: [5, 10, 25]
    draws: 40

# `snakemake real`: two knock-out screens. Each method learns from half of the cells, and the other
# half judges its arcs. Plain differences of means are always the baseline.
screens:
  names: [frangieh, frangieh-pathway, papalexi] # [] skips the study
  top: 100 # the genes kept beside the targets, of Papalexi's 299; null keeps all
  halves: 5
  time_limit: 30 # CPU seconds for a rival on one half; past it, the rival is skipped on that screen
  methods:
    - screen
    - order-search
    - {name: "multibn.studies.rivals.peers:gies", label: GIES}

# `snakemake custom`: your own tables. See docs/custom.md. In place of [], list entries such as
#   - name: knockouts
#     table: my/knockouts.csv
#     read: {targets: target}
#     methods: [order-search, s-merging]
#     learn: {ess: 1}
#     holdout: 0.2
#     truth: my/known_edges.csv
custom: []
