package tfrun

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Cipher has OpenTofu encrypt and decrypt states with a root module's settings. It runs in a scratch copy, against a local
// backend. What is decrypted, or is to be encrypted, goes through a pipe. It is safe for concurrent use.
type Cipher struct {
	root   Root
	finder *Runner // only to find the binary and the site
}

// NewCipher returns the Cipher of root's workspace. It starts nothing.
func NewCipher(root Root) *Cipher {
	root.StandIn = nil // No backend is reached.
	root.onlyKeys = true
	return &Cipher{root: root, finder: New(root)}
}

// Binary finds the binary and asks it for its version, once.
func (c *Cipher) Binary(ctx context.Context) (Binary, error) { return c.finder.Binary(ctx) }

// KeyProviders lists those of the settings.
func (c *Cipher) KeyProviders() []KeyProvider { return KeyProviders(c.root.InitialisedDir()) }

// Decrypt returns what `state pull` prints for the stored bytes. It fails for a state in the clear, unless the settings allow one.
func (c *Cipher) Decrypt(ctx context.Context, stored []byte) (state []byte, err error) {
	err = c.inScratch(ctx, stored, func(s *scratch) error {
		state, err = s.runState(ctx, nil, "pull")
		return err
	})
	return state, err
}

// Encrypt returns what OpenTofu stores when state is pushed to an empty place, which raises its serial by one.
// If the configured method is "unencrypted", so is the result.
func (c *Cipher) Encrypt(ctx context.Context, state []byte) (stored []byte, err error) {
	err = c.inScratch(ctx, nil, func(s *scratch) error {
		if _, err := s.runState(ctx, state, "push", "-"); err != nil {
			return err
		}
		stored, err = os.ReadFile(s.statePath())
		return err
	})
	return stored, err
}

func (c *Cipher) inScratch(ctx context.Context, stored []byte, do func(*scratch) error) (err error) {
	binary, err := c.Binary(ctx)
	if err != nil {
		return err
	}
	at, err := c.site(ctx)
	if err != nil {
		return err
	}
	s, err := newScratch(ctx, c.root, at, binary)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.remove()) }()
	if err := s.keepOnlyKeys(); err != nil {
		return err
	}
	if _, err := s.stage(Input{State: stored}, true); err != nil {
		return err
	}
	return do(s)
}

// site gives a unit's keys the variables that its plans get. The hooks of a plan are run only where that takes them.
func (c *Cipher) site(ctx context.Context) (*site, error) {
	r := c.finder
	r.mu.Lock()
	root, err := r.withUnit(ctx)
	r.mu.Unlock()
	if err != nil {
		return nil, err
	}
	if root.Unit == nil || !root.Unit.HasExtraArguments("plan") {
		return r.stateSite(ctx)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.prepare(ctx)
}

// blocksWithoutKeys are those that the encryption settings cannot refer to.
var blocksWithoutKeys = []string{"module", "resource", "data", "ephemeral", "provider", "output", "check", "import", "moved", "removed"}

// keepOnlyKeys takes out of the copy whatever would need an init, or could fail for a reason that is not the keys'.
func (s *scratch) keepOnlyKeys() error {
	for name, src := range s.config {
		if tffile.IsConfig(name) {
			s.config[name] = blankBlocks(name, src, blocksWithoutKeys)
		}
	}
	// One command may read the states of several root modules, and each takes the variables that it has.
	declared := outlineOf(s.config, s.binary).variables
	s.vars = slices.DeleteFunc(s.vars, func(source varSource) bool {
		name, _, isAssignment := strings.Cut(source.assignment, "=")
		_, isDeclared := declared[name]
		return isAssignment && !isDeclared
	})
	return os.RemoveAll(filepath.Join(s.dir, lockFile))
}

// runState leaves out the logs, which could hold the state.
func (s *scratch) runState(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	env := slices.DeleteFunc(s.site.childEnviron(), func(entry string) bool { return strings.HasPrefix(entry, "TF_LOG") })
	return runState(ctx, s.binary, s.dir, env, stdin, append([]string{"state"}, args...)...)
}
