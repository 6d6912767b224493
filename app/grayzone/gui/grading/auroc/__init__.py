"""The table, curves and thresholds that compare graders."""
