# Any other argument of Lightning's Trainer can be added, as in +trainer.gradient_clip_val=1.
max_steps: 400 # batches of classifier training
accelerator: auto
devices: auto # one, or as many as torchrun or SLURM started
num_nodes: auto
precision: auto # bf16-mixed where the hardware has it
