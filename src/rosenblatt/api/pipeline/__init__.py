"""The steps of `train`, from parsed partitions to a model that has been judged."""
