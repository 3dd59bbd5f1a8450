"""Many cases through many contenders: plan, budget, resume, cluster."""
