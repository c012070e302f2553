project:
  output-dir: _docs

website:
  title: "jstdci"
  site-url: "/"
  description: "Label text from a new domain, and see why: joint sentiment-topic models and distributional correspondence indexing"
  repo-branch: main
  repo-url: ""
