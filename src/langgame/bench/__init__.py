"""`langgame bench`: each feature through each interface, against baselines that run in the same run."""
