ratio: 0.5 # generated / real in each fault class; balance; or auto, for 2000 a class
steps: null # batches of generator training
keep_real: true # false: the classifier sees only generated windows of the classes that are drawn
learn_healthy: true # false: the generator learns and draws the fault classes only
stop_on_plateau: false # ends generator training once its correlation with real images levels off
callbacks: {} # for the generator's training
init_from: null # a run whose generator is trained further, or with steps=0 used as it is
