package tfrun

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Binary is the Terraform or OpenTofu in use.
type Binary struct {
	Path     string
	Name     string // "Terraform" or "OpenTofu"
	Version  string // such as "1.15.5"
	OpenTofu bool
}

func (b Binary) String() string { return b.Name + " " + b.Version }

// AtLeast reports whether the version is minimum or later. OpenTofu's numbers
// continue Terraform's from 1.6.
func (b Binary) AtLeast(minimum string) bool {
	v, err := version.NewVersion(b.Version)
	return err == nil && v.Core().GreaterThanOrEqual(version.Must(version.NewVersion(minimum)))
}

// ImportsByIdentity reports whether an import block can have an identity in place of an ID.
func (b Binary) ImportsByIdentity() bool { return b.AtLeast("1.12.0") }

// Legacy reports whether this is Terraform 0.11 or older, which has no JSON
// output and reads only version 1 to 3 states.
func (b Binary) Legacy() bool { return !b.AtLeast("0.12.0") }

// MissingBinaryError says that there is no Terraform or OpenTofu to run.
type MissingBinaryError struct {
	Path   string // "" when none was named
	Origin string // the flag or variable that named Path
	Err    error
}

func (e *MissingBinaryError) Error() string {
	if e.Path == "" {
		return "neither terraform nor tofu is on PATH: install one, or name it in TFSURGEON_TERRAFORM"
	}
	return fmt.Sprintf("cannot run %q, named by %s: %v", e.Path, e.Origin, e.Err)
}

// Hint implements hint.Hinter.
func (e *MissingBinaryError) Hint(frontend hint.Frontend) string {
	if e.Path != "" {
		return ""
	}
	return hint.Sprintf(frontend, "Or name it with %s.", hint.Terraform)
}

func (e *MissingBinaryError) Unwrap() error { return e.Err }

// Binary finds the binary and asks it for its version, once.
func (r *Runner) Binary(ctx context.Context) (Binary, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.identify(ctx)
}

var versionLine = lazy.Regexp(`(?m)^(Terraform|OpenTofu) v(\d+\.\d+\.\d+\S*)`)

func (r *Runner) identify(ctx context.Context) (Binary, error) {
	if r.binary != nil {
		return *r.binary, nil
	}
	root, err := r.withUnit(ctx)
	if err != nil {
		return Binary{}, err
	}
	path, err := findBinary(root)
	if err != nil {
		return Binary{}, err
	}
	at, err := plainSite(root)
	if err != nil {
		return Binary{}, err
	}
	// terraform-exec cannot tell the two tools apart: only the text form names them.
	cmd := exec.CommandContext(ctx, path, "version")
	cmd.Dir = Root{Dir: at.dir, SplitFrom: root.SplitFrom}.furnishedDir() // version managers choose by directory
	cmd.WaitDelay = stopGrace
	cmd.Env = at.childEnviron()
	out, err := cmd.CombinedOutput()
	if ctx.Err() != nil {
		return Binary{}, ctx.Err()
	}
	m := versionLine().FindStringSubmatch(string(out))
	if m == nil {
		said, _, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
		if said == "" && err != nil {
			said = err.Error()
		}
		return Binary{}, fmt.Errorf("%s is not a working Terraform or OpenTofu: asked for its version, it gave %q", path, said)
	}
	r.binary = &Binary{Path: path, Name: m[1], Version: m[2], OpenTofu: m[1] == "OpenTofu"}
	return *r.binary, nil
}

func findBinary(root Root) (string, error) {
	if named, origin := namedBinary(root); named != "" {
		path, err := exec.LookPath(named)
		if err == nil {
			return filepath.Abs(path)
		}
		return "", &MissingBinaryError{Path: named, Origin: origin, Err: err}
	}
	names := []string{"terraform", "tofu"}
	if BelongsToOpenTofu(root.furnishedDir()) {
		names = []string{"tofu", "terraform"}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", &MissingBinaryError{Err: exec.ErrNotFound}
}

// namedBinary returns the tool that was chosen for root, or "", and what chose it.
func namedBinary(root Root) (named, origin string) {
	named = cmp.Or(root.Binary, os.Getenv("TFSURGEON_TERRAFORM"))
	switch {
	case named == "" && root.Unit == nil:
		return "", ""
	case named == "", terragrunt.IsProgram(named) && root.Unit != nil:
		return root.Unit.Tool(), "Terragrunt"
	case terragrunt.IsProgram(named): // It has nothing to add in a plain root module.
		return os.Getenv("TG_TF_PATH"), "TG_TF_PATH"
	case root.Binary != "":
		return named, "--terraform"
	}
	return named, "TFSURGEON_TERRAFORM"
}

// IsOpenTofu reports which tool plans the root module or, with none installed, which one it belongs to.
func (r *Runner) IsOpenTofu(ctx context.Context) bool {
	if binary, err := r.Binary(ctx); err == nil {
		return binary.OpenTofu
	}
	return BelongsToOpenTofu(r.root.furnishedDir())
}

// BelongsToOpenTofu reports whether a root module is OpenTofu's, by its backend block and the traces that init leaves, strongest first.
func BelongsToOpenTofu(dir string) bool {
	if computesBackend(dir) {
		return true
	}
	lock, _ := os.ReadFile(filepath.Join(dir, lockFile))
	for _, tool := range []string{"tofu", "terraform"} {
		if bytes.Contains(lock, []byte(`"`+tool+` init"`)) {
			return tool == "tofu"
		}
	}
	data := dataDir(dir)
	if exists(filepath.Join(data, "providers", tofuRegistry)) {
		return true
	}
	// Terraform stamps its backend record; OpenTofu and early Terraform do not.
	record, _ := os.ReadFile(filepath.Join(data, stateFile))
	if hasField(record, "terraform_version") {
		return false
	}
	entries, _ := os.ReadDir(filepath.Clean(dir))
	for _, e := range entries {
		if tffile.IsTofu(e.Name()) {
			return true
		}
	}
	return EncryptsState(dir)
}

// computesBackend reports a backend block that Terraform would read and refuse, since it needs a variable, a local or a function.
func computesBackend(dir string) (computed bool) {
	files, _ := readModule(dir) // A plan reports that.
	for _, name := range loadOrder(files, false) {
		if !bytes.Contains(files[name], []byte("backend")) {
			continue
		}
		body, _ := parseBody(name, files[name])
		for _, block := range backendBlocks(body) {
			computed = hasComputedArgument(block) // One in an override file replaces the earlier one.
		}
	}
	return computed
}

func backendBlocks(body hcl.Body) (blocks hcl.Blocks) {
	for _, terraform := range blocksIn(body, "terraform") {
		blocks = append(blocks, blocksIn(terraform.Body, "backend", "type")...)
	}
	return blocks
}

func hasComputedArgument(block *hcl.Block) bool {
	attributes, _ := block.Body.JustAttributes() // Nested blocks are complained of, and skipped.
	for _, attribute := range attributes {
		if _, diags := attribute.Expr.Value(nil); diags.HasErrors() {
			return true
		}
	}
	return false
}
