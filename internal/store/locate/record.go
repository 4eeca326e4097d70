package locate

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
)

// record is the backend that init last set up.
type record struct {
	Type   string      `json:"type"`
	Config settings    `json:"config"`
	Hash   json.Number `json:"hash"` // of the block alone, without -backend-config
}

// readRecord returns nil if init has recorded no backend.
func readRecord(dataDir string) (*record, error) {
	path := filepath.Join(dataDir, "terraform.tfstate")
	data, err := textenc.MaxState.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(data) == 0) {
		return nil, nil
	}
	var file struct {
		Backend    *record `json:"backend"`
		StateStore *record `json:"state_store"`
		Remote     *record `json:"remote"` // before Terraform 0.9
	}
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	if err != nil {
		return nil, hint.OrNameTheState(fmt.Errorf("cannot read the backend record %s (%w); run `terraform init` again", path, err))
	}
	for _, r := range []*record{file.Backend, file.StateStore, file.Remote} {
		if r != nil && r.Type != "" {
			r.unwrapTags()
			return r, nil
		}
	}
	return nil, nil
}
