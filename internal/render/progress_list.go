package render

import "github.com/tfsurgeon/tfsurgeon/internal/tfrun"

func init() { activities[tfrun.PhaseList] = "Listing objects" }
