project:
  type: website
  post-render: offline.ts

format:
  html:
    # The default theme and MathML need no fonts or scripts from the network.
    theme: default
    html-math-method: mathml
    css: styles.css
    toc: true
    code-overflow: scroll
    grid:
      sidebar-width: 290px
      body-width: 900px
      margin-width: 220px

website:
  page-navigation: true
  search: true
  sidebar:
    style: docked
    collapse-level: 1

metadata-files: [nbdev.yml, sidebar.yml]
