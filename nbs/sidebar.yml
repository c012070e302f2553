website:
  sidebar:
    contents: auto
