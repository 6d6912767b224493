"""The one reading of each column, which labels, graders, queries, groups and AUROC share."""
