package tfrun

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/scratchdir"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/providercall"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Unconfigured asks the providers that init has installed, with no run of Terraform. They get no
// configuration and none of the user's environment, so they have no cloud to ask.
// Each method gives ErrNotCached for a provider that only Terraform can start.
type Unconfigured struct{ Root Root }

// Schema is CachedSchema, and asks the provider if the cache lacks it.
func (u Unconfigured) Schema(ctx context.Context, source, resourceType string) (*tfjson.Schema, error) {
	schema, err := CachedSchema(u.Root, source, resourceType)
	if !errors.Is(err, ErrNotCached) {
		return schema, err
	}
	file, err := u.schemaFile(ctx, source)
	if err != nil {
		return nil, err
	}
	return readSchema(file, schemaKey{source, tfjson.ManagedResourceMode, resourceType})
}

// Identities is CachedIdentities, and asks the provider if the cache lacks them.
func (u Unconfigured) Identities(ctx context.Context, source string) (Identities, error) {
	identities, err := CachedIdentities(u.Root, source)
	if !errors.Is(err, ErrNotCached) {
		return identities, err
	}
	if BelongsToOpenTofu(u.Root.InitialisedDir()) {
		return nil, nil // It ignores identities.
	}
	file, err := u.schemaFile(ctx, source)
	if err != nil {
		return nil, err
	}
	return readIdentities(file)
}

// Upgrade has a provider convert objects to its present schemas, as every plan does first. It returns the
// objection to each, or nil; these may quote secrets. With an error, it returns those that it had by then.
func (u Unconfigured) Upgrade(ctx context.Context, source string, objects []*statefile.Object) (objections []error, err error) {
	err = u.with(ctx, source, func(process *plugin.Process) error {
		for _, o := range objects {
			response, err := process.Call(ctx, plugin.UpgradeResource, providercall.UpgradeRequest(o))
			if err != nil {
				return fmt.Errorf("the provider did not answer for %s, and may need its configuration to", o.Ref())
			}
			objections = append(objections, plugin.UpgradeResource.Objection(response))
		}
		return nil
	})
	return objections, err
}

// schemaFile fills the cache with what the provider says of itself, and returns that file.
func (u Unconfigured) schemaFile(ctx context.Context, source string) (string, error) {
	provider, installed := InstalledProvider(u.Root, source)
	if !installed || u.Root.Home == "" {
		return "", ErrNotCached
	}
	file := filepath.Join(filepath.Dir(cacheFile(u.Root.Home, provider, "")), "unconfigured"+cacheExt)
	release, err := filling.take(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	if _, err := readIdentities(file); err == nil {
		return file, nil
	}
	return file, u.with(ctx, source, func(process *plugin.Process) error {
		types, err := process.Call(ctx, plugin.GetSchema, nil)
		if err != nil {
			return err
		}
		if err := plugin.GetSchema.Objection(types); err != nil {
			return err
		}
		identities, _ := process.Call(ctx, plugin.GetIdentitySchemas, nil) // Older providers lack the call.
		if err := ctx.Err(); err != nil {
			return err
		}
		all := providercall.NewSchemas(process.Protocol, types, identities).All()
		return writeSchemas(file, all, all.ResourceIdentitySchemas)
	})
}

func (u Unconfigured) with(ctx context.Context, source string, do func(*plugin.Process) error) error {
	provider, installed := InstalledProvider(u.Root, source)
	if !installed || !plugin.Supported || u.Root.Home == "" || overridesProviders(environment()) {
		return ErrNotCached
	}
	// Terraform would not start a build that the lock file does not allow.
	lock := readLocks(u.Root.InitialisedDir())[provider.Source]
	if _, isLocked := lockedBuild(u.Root.Home, provider, lock); !isLocked {
		return ErrNotCached
	}
	executable, err := filepath.Abs(provider.executable)
	if err != nil {
		return err
	}
	release, err := running.take(ctx)
	if err != nil {
		return err
	}
	defer release()
	dir, err := scratchdir.MakeShort()
	if err != nil {
		return err
	}
	defer func() { _ = scratchdir.Remove(dir) }() // It holds only a socket.

	env := []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "AWS_EC2_METADATA_DISABLED=true"}
	process, err := plugin.Start(plugin.Program{Executable: executable, Type: path.Base(provider.Source), Dir: dir, Env: env, SocketDir: dir})
	if err != nil {
		return err
	}
	defer process.Stop()
	return do(process)
}

// turn lets one goroutine at a time go on.
type turn chan struct{}

// Many states may be examined at once. They mostly share their providers, and a large one takes hundreds of megabytes.
var (
	filling = make(turn, 1)
	running = make(turn, 1)
)

func (t turn) take(ctx context.Context) (release func(), err error) {
	select {
	case t <- struct{}{}:
		return func() { <-t }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
