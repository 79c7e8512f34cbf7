"""An agent and a simulated user play the tasks on the benchmark's own tools."""
