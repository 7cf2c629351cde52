- id: twolane-check
  name: twolane-check
  description: Checks the exceptions that can leave each message handler. Needs twolane-check on the PATH.
  entry: twolane-check
  language: system
  types: [c++]
  # A change in one file can cause a finding in another, so the whole program is checked.
  pass_filenames: false
