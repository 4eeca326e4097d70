package cos

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// cliProfile is a file of credentials that tccli has written.
type cliProfile struct{ path string }

func namedProfile(s *backend.Settings) *cliProfile {
	if !toolKnows(s, "profile") {
		return nil
	}
	name := cmp.Or(s.Text("profile", "TENCENTCLOUD_PROFILE"), "default")
	folder := cmp.Or(s.Text("shared_credentials_dir", "TENCENTCLOUD_SHARED_CREDENTIALS_DIR"), "~/.tccli")
	return &cliProfile{path: rest.FilePath(s.Dir, folder+"/"+name+".credential")}
}

// read returns nothing if the file is missing, since the instance's role may still give keys.
func (p *cliProfile) read() (keys, role, error) {
	content, err := os.ReadFile(p.path)
	if errors.Is(err, fs.ErrNotExist) {
		return keys{}, role{}, nil
	}
	if err != nil {
		return keys{}, role{}, err
	}
	var file struct {
		ID      string `json:"secretId"`
		Secret  string `json:"secretKey"`
		Token   string `json:"token"`
		Role    string `json:"role-arn"`
		Session string `json:"role-session-name"`
	}
	if json.Unmarshal(content, &file) != nil {
		return keys{}, role{}, fmt.Errorf("%s is not a profile as tccli writes it", p.path)
	}
	found := keys{id: strings.TrimSpace(file.ID), secret: strings.TrimSpace(file.Secret), token: strings.TrimSpace(file.Token)}
	named := role{arn: strings.TrimSpace(file.Role), session: strings.TrimSpace(file.Session), seconds: defaultSessionSeconds}
	if named.arn == "" || named.session == "" {
		return found, role{}, nil
	}
	return found, named, nil
}
