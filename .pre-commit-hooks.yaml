# A finding can span files, so each hook checks the whole project, and not only the staged files.
- id: threadchart
  name: threadchart
  description: Report deadlocks, lost signals and races. Builds threadchart with Cargo.
  language: rust
  entry: threadchart check
  files: &inputs '(?i)(\.java|\.rs|(^|/)threadchart\.toml)$'
  pass_filenames: false

- id: threadchart-installed
  name: threadchart
  description: Report deadlocks, lost signals and races, with the threadchart that is on the PATH.
  language: system
  entry: threadchart check
  files: *inputs
  pass_filenames: false
