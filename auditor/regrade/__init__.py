"""Recorded trials graded again, the unfair grades among them, and the leaderboard that follows."""
