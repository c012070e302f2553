project:
  type: website
  post-render: plumbing/site/offline.ts
  resources: plumbing/site/stix-two-math*

format:
  html:
    # The default theme and MathML need no fonts or scripts from the network.
    theme: default
    html-math-method: mathml
    css: plumbing/site/styles.css
    include-after-body: plumbing/site/search.html
    filters: [plumbing/site/alt.lua]
    toc: true
    # A figure shrinks to fit a phone, and a tap opens it for zooming.
    lightbox: true
    code-overflow: scroll
    grid:
      sidebar-width: 290px
      body-width: 900px
      margin-width: 250px

website:
  page-navigation: true
  search: true
  sidebar:
    style: docked
    collapse-level: 1

metadata-files: [nbdev.yml, sidebar.yml]
