# Any other argument of Lightning's Trainer can be added, as in +trainer.gradient_clip_val=1.
max_steps: 1500 # of classifier training; -1 leaves the end to max_epochs or max_time
accelerator: auto
devices: auto # one, or as many as torchrun or SLURM started
num_nodes: auto
precision: auto # bf16-mixed where the hardware has it
