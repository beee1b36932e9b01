# The same tables with the default settings too. The classic ones are not computed twice.
datasets: [rs126, rs126-psiblast, cb513]
methods: [classic, default]
train: false
predict:
  inputs: []
