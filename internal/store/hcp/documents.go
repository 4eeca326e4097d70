package hcp

import "time"

// These are the parts of the API's documents that are used. go-tfe's own types lack the
// reason of a lock, and cannot tell a permission that is refused from one that is not reported.

type document[T any] struct{ Data T }

type reference struct{ ID, Type string }

type workspace struct {
	ID         string
	Attributes struct {
		Name             string
		Locked           bool
		LockedReason     string `json:"locked-reason"`
		ExecutionMode    string `json:"execution-mode"`
		Operations       bool
		TerraformVersion string `json:"terraform-version"`
		Permissions      struct {
			ReadStates    *bool `json:"can-read-state-versions"`
			ReadVariables *bool `json:"can-read-variable"`
		}
	}
	Relationships struct {
		LockedBy document[reference] `json:"locked-by"`
		Current  document[reference] `json:"current-state-version"`
	}
}

func (w workspace) path(below string) string { return "workspaces/" + w.ID + "/" + below }

// runsRemotely falls back on the switch that older servers have in place of a mode.
func (w workspace) runsRemotely() bool {
	if w.Attributes.ExecutionMode == "" {
		return w.Attributes.Operations
	}
	return w.Attributes.ExecutionMode != "local"
}

func isRefused(permission *bool) bool { return permission != nil && !*permission }

type project struct {
	ID         string
	Attributes struct{ Name string }
}

type stateVersion struct {
	ID         string
	Attributes struct {
		CreatedAt   time.Time `json:"created-at"`
		Size        int64
		Status      string
		DownloadURL string `json:"hosted-state-download-url"`
		UploadURL   string `json:"hosted-state-upload-url"`
	}
	Relationships struct{ Workspace document[reference] }
}

type variable struct {
	Attributes struct {
		Key, Value, Category string
		HCL, Sensitive       bool
	}
}

type variableSet struct {
	ID         string
	Attributes struct {
		Name             string
		Global, Priority bool
	}
	Relationships struct {
		Parent     document[reference]
		Workspaces document[[]reference]
	}
}
