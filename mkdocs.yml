site_name: hopkit
site_description: Machine learning on graphs without a deep-learning stack
theme:
  name: readthedocs
  highlightjs: false
  navigation_depth: 2
extra_css: [style.css]
exclude_docs: |
  *.py
  __pycache__/
validation:
  anchors: warn
  omitted_files: warn
nav:
  - index.md
  - Start:
      - tutorial.md
      - choosing.md
      - coming-from.md
  - Guides:
      - reading.md
      - measures.md
      - embedding.md
      - predicting-nodes.md
      - links.md
      - predicting-links.md
      - communities.md
      - kernels.md
      - predicting-graphs.md
      - generating.md
      - plots.md
      - ecosystem.md
      - scale.md
  - Look up:
      - conventions.md
      - formats.md
      - reference.md
      - benchmarks.md
      - architecture.md
