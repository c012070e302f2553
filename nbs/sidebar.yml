# A new notebook joins the section of its number.
website:
  sidebar:
    contents:
      - text: Overview
        href: index.ipynb
      - auto: "9[0-2]*.ipynb"
      - auto: "98*.ipynb"
      - section: Results
        contents: "9[3-7]*.ipynb"
      - text: "---"
      - 00_notation.ipynb
      - section: Text and files
        contents: "0[1-9]*.ipynb"
      - section: Joint sentiment-topic model
        contents: "[12]*.ipynb"
      - section: Correspondence indexing and TSVM
        contents: "[34]*.ipynb"
      - section: Adapting
        contents: "5*.ipynb"
      - section: Evaluation, plots and reports
        contents: "6*.ipynb"
      - section: Large jobs and experiments
        contents: "7*.ipynb"
      - section: Command line and benchmark
        contents: "8*.ipynb"
      - text: "---"
      - auto: "99*.ipynb"
