package terragrunt

import (
	"context"
	"encoding/json"
	"strings"
)

// Definitions say in which of Terragrunt's files a unit's blocks are.
type Definitions struct {
	RemoteState Definition `json:"remote_state"`
	Generate    map[string]Definition
}

// Definition is one block's part of `terragrunt render --with-metadata`.
type Definition struct {
	Metadata struct {
		FoundInFile string `json:"found_in_file"`
	}
}

// File is "" if Terragrunt did not say.
func (d Definition) File() string {
	if d.Metadata.FoundInFile == "" {
		return ""
	}
	return resolve("/", d.Metadata.FoundInFile)
}

// Definitions asks Terragrunt once more. They only make advice more exact, so a failure leaves them empty.
func (u *Unit) Definitions(ctx context.Context) Definitions {
	var found Definitions
	result := u.program.render(ctx, u.Dir, "--with-metadata")
	_ = json.Unmarshal([]byte(result.lastLine()), &found)
	return found
}

// lastLine is the document. What run_cmd prints comes before it.
func (o outcome) lastLine() string {
	printed := strings.TrimSpace(string(o.stdout))
	return printed[strings.LastIndexByte(printed, '\n')+1:]
}
