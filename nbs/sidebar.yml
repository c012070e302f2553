# The book, in reading order. A folder lists its own chapters, so only a new folder needs a line.
website:
  sidebar:
    contents:
      - text: Start here
        href: index.ipynb
      - section: Guide
        contents:
          - auto: guide/*.ipynb
      - 00_start_here.ipynb
      - notation.ipynb
      - section: The JST paper
        contents:
          - auto: 1_jst/*.ipynb
          - section: Appendix
            contents:
              - auto: 1_jst/appendix/*.ipynb
      - section: The DCI paper
        contents:
          - auto: 2_dci/*.ipynb
          - auto: 3_svm/*.ipynb
      - section: The default method
        contents:
          - auto: 4_adapt/*.ipynb
      - section: Estimates
        contents:
          - auto: 5_estimates/*.ipynb
      - section: Themes
        contents:
          - auto: 6_themes/*.ipynb
      - section: Plumbing
        contents:
          - section: Foundations
            contents:
              - auto: plumbing/core/*.ipynb
          - section: Tables
            contents:
              - auto: plumbing/tables/*.ipynb
          - section: Text
            contents:
              - auto: plumbing/text/*.ipynb
          - section: Saved models
            contents:
              - auto: plumbing/models/*.ipynb
          - section: Plots and reports
            contents:
              - auto: plumbing/views/*.ipynb
          - section: Clusters
            contents:
              - auto: plumbing/cluster/*.ipynb
          - section: Jobs
            contents:
              - auto: plumbing/jobs/*.ipynb
          - section: Commands
            contents:
              - auto: plumbing/cli/*.ipynb
          - section: Measuring accuracy
            contents:
              - auto: plumbing/reproduce/*.ipynb
          - section: Measuring speed
            contents:
              - auto: plumbing/benchmark/*.ipynb
      - section: Results
        contents:
          - plumbing/corpora.ipynb
          - auto: results/*.ipynb
