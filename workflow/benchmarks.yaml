# The RS126 and CB513 tables, with the settings of the papers.
datasets: [rs126, rs126-psiblast, cb513]
methods: [classic]
train: false
predict:
  inputs: []
