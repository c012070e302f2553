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
          - auto: jst/*.ipynb
          - section: Appendix
            contents:
              - auto: jst/appendix/*.ipynb
      - section: The DCI paper
        contents:
          - auto: dci/*.ipynb
          - auto: svm/*.ipynb
      - section: The default method
        contents:
          - auto: adapt/*.ipynb
      - section: Estimates
        contents:
          - auto: estimates/*.ipynb
      - section: Themes
        contents:
          - auto: themes/*.ipynb
      - section: Internals
        contents:
          - section: Foundations
            contents:
              - auto: core/*.ipynb
          - section: Tables
            contents:
              - auto: tables/*.ipynb
          - section: Text
            contents:
              - auto: text/*.ipynb
          - section: Saved models
            contents:
              - auto: models/*.ipynb
          - section: Plots and reports
            contents:
              - auto: views/*.ipynb
          - section: Clusters
            contents:
              - auto: cluster/*.ipynb
          - section: Jobs
            contents:
              - auto: jobs/*.ipynb
          - section: Commands
            contents:
              - auto: cli/*.ipynb
          - section: Measuring accuracy
            contents:
              - auto: reproduce/*.ipynb
          - section: Measuring speed
            contents:
              - auto: benchmark/*.ipynb
      - section: Results
        contents:
          - corpora.ipynb
          - auto: results/*.ipynb
