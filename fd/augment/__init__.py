"""Everything that adds training samples, as waveforms or as inputs."""
