# The exercise: write `total`, which adds up a list with a loop.
- inspection: DeclaresFunction:total
- { binding: total, inspection: UsesLoop }
- { binding: total, inspection: Not:UsesPrint }
- inspection: Not:HasRedundantBooleanComparison
