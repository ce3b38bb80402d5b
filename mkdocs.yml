# `make docs` builds the site into site/, and fails on any broken link.
# `mkdocs serve` shows it with a working search.
site_name: multibn
strict: true
use_directory_urls: false # The site then also opens from disk.
validation: {omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn}
hooks: [scripts/site_hooks.py]
watch: [README.md, src]

theme: {name: readthedocs, highlightjs: false, navigation_depth: 2}
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_options: {warn_missing_types: false}
            docstring_section_style: list
            members_order: source
            separate_signature: true
            show_root_heading: true
            show_source: false

nav:
  - Home: index.md
  - Tutorials:
      - A single-cell screen: tutorial-screen.md
      - Cytometry: tutorial-cytometry.md
      - fMRI: tutorial-fmri.md
      - A cohort: tutorial-cohort.md
  - Guide:
      - guide.md
      - installing.md
      - tables.md
      - auto.md
      - answers.md
      - validation.md
      - screens.md
      - posterior.md
      - time-series.md
      - replicates.md
      - ordinal.md
      - curves.md
      - factors.md
      - hidden-causes.md
      - own-learner.md
  - Reference:
      - command-line.md
      - python.md
      - api.md
      - results.md
      - warnings.md
      - methods.md
      - glossary.md
      - The workflow:
          - workflow.md
          - configuration.md
          - real-data.md
          - custom.md
      - architecture.md
  - Measurements:
      - measurements.md
      - robustness.md
      - reproduction.md
