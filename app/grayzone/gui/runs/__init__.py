"""Starting the work that makes scores and replies: graders, probes and generation."""
