package tfrun

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfsurgeon/tfsurgeon/internal/base/scratchdir"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/providercall"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/proxy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

// This file puts a proxy in front of each provider, if one is large. Where it cannot, Terraform starts the provider itself.

// proxies are those of one scratch copy.
type proxies struct {
	mode proxyMode
	home string // where schemas and hashes are cached
	// base is the scratch copy's folder. shortDir takes the sockets in its place if that has too long a path.
	base, shortDir string
	// started has nil for a provider that cannot be served.
	started map[Provider]*proxy.Proxy
	// connected are what Connect has returned.
	connected map[string]*providercall.Provider
	// serving are those of the run in progress.
	serving []*proxy.Proxy
	// input is the one that is staged.
	input Input
	// untrimmed is set once a run has lacked a type, so that Terraform's error can suggest the right one.
	untrimmed bool
	// These describe the last run.
	trimmed, missedType bool
	unread              int
}

// reattach readies the proxies for one run of the staged input, and says where they are. It is nil if there are none.
func (s *scratch) reattach(ctx context.Context) tfexec.ReattachInfo {
	in := s.proxies.input
	candidates := s.providers()
	// It is all or none. A provider that Terraform starts would pass the proxies on to any Terraform that it runs itself.
	needed := len(in.Unread) > 0 || in.captures || slices.ContainsFunc(candidates, s.proxies.mode.takes)
	if s.proxies.mode == proxyNone || !needed {
		return nil
	}
	files, err := s.moduleFiles()
	if err != nil {
		return nil // Terraform reports that.
	}
	run := proxy.Run{Words: s.wordsInUse(files), Afresh: in.Again, Unread: in.Unread, Captures: in.captures}
	s.proxies.trimmed = run.Words != nil
	constraints := constraintsIn(files)

	var info tfexec.ReattachInfo
	for _, p := range candidates {
		if !constraints.allow(p) {
			continue
		}
		served := s.proxyOf(ctx, p)
		if served == nil {
			continue
		}
		served.Begin(run)
		s.proxies.serving = append(s.proxies.serving, served)
		if info == nil {
			info = tfexec.ReattachInfo{}
		}
		info[p.Source] = tfexec.ReattachConfig{
			Protocol: "grpc", ProtocolVersion: served.Protocol(), Pid: os.Getpid(),
			Test: true, // Terraform then leaves the process running.
			Addr: tfexec.ReattachConfigAddr{Network: "unix", String: served.Socket()},
		}
	}
	return info
}

func (s *scratch) proxyOf(ctx context.Context, p Provider) *proxy.Proxy {
	if served, tried := s.proxies.started[p]; tried {
		return served
	}
	s.proxies.started[p] = nil
	build, isLocked := lockedBuild(s.proxies.home, p, readLocks(s.dir)[p.Source])
	sockets, err := s.proxies.socketDir()
	if !isLocked || err != nil {
		return nil
	}
	env := s.site.childEnviron()
	for _, name := range []string{"TF_DISABLE_PLUGIN_TLS", "TF_APPEND_USER_AGENT"} { // terraform-exec passes these on by itself.
		env = append(env, name+"="+s.site.env[name])
	}
	served, err := proxy.Start(ctx, proxy.Options{
		Program:    plugin.Program{Executable: p.executable, Type: path.Base(p.Source), Dir: s.dir, Env: env, SocketDir: sockets},
		Socket:     filepath.Join(sockets, strconv.Itoa(len(s.proxies.started))),
		SchemaFile: filepath.Join(s.proxies.home, "schemas", "wire", digest(p.Source, build)+cacheExt),
		Changing:   filepath.Base(s.base),
		// The providers of files, archives and programs are all small.
		Remembers: isLarge(p) && !slices.ContainsFunc(s.providers(), runsPrograms),
	})
	if err == nil { // Otherwise Terraform meets the same trouble, and reports it.
		s.proxies.started[p] = served
	}
	return served
}

// socketDir is a folder that only this user can enter.
func (p *proxies) socketDir() (_ string, err error) {
	if len(p.base) <= plugin.LongestSocketDir {
		return p.base, nil
	}
	if p.shortDir == "" {
		p.shortDir, err = scratchdir.MakeShort()
	}
	return p.shortDir, err
}

// moduleFiles returns the staged configuration files of every module, by path.
func (s *scratch) moduleFiles() (map[string][]byte, error) {
	var manifest struct{ Modules []struct{ Dir string } }
	if data, err := os.ReadFile(s.dataPath("modules", "modules.json")); err == nil {
		if err := json.Unmarshal(data, &manifest); err != nil {
			return nil, err
		}
	}
	dirs := map[string]bool{s.dir: true}
	for _, module := range manifest.Modules {
		dirs[tffile.Within(s.dir, module.Dir)] = true
	}
	files := map[string][]byte{}
	for dir := range dirs {
		inDir, err := readModule(dir)
		if err != nil && !errors.Is(err, os.ErrNotExist) { // The manifest keeps the calls that have been removed.
			return nil, err
		}
		for name, src := range inDir {
			if tffile.IsConfig(name) {
				files[filepath.Join(dir, name)] = src
			}
		}
	}
	return files, nil
}

// wordsInUse is nil where the types cannot be told.
func (s *scratch) wordsInUse(files map[string][]byte) proxy.Words {
	state := s.proxies.input.State
	if s.proxies.untrimmed || IsEncrypted(state) {
		return nil
	}
	words := proxy.Words{}
	for _, src := range files {
		words.Add(src)
	}
	// Only what follows "type" is taken from the state, which may be very large.
	for rest := state; len(rest) > 0; {
		_, rest, _ = bytes.Cut(rest, []byte(`"type"`))
		value, _, _ := bytes.Cut(rest[:min(len(rest), 256)], []byte(","))
		words.Add(value)
	}
	return words
}

// end returns what Terraform would have printed of a provider's crash, or "".
func (p *proxies) end() (crash string) {
	p.missedType = false
	p.unread = 0
	for _, served := range p.serving {
		outcome := served.End()
		p.missedType = p.missedType || outcome.MissedType
		p.unread += outcome.Unread
		if outcome.Crash != "" {
			crash += fmt.Sprintf("\nStack trace from the provider:\n\n%s\n", outcome.Crash)
		}
	}
	p.trimmed = p.trimmed && len(p.serving) > 0
	p.serving = nil
	return crash
}

// widen reports a failure that may be due to a trimmed schema, and sees to it that the next run has what this one lacked.
func (p *proxies) widen(err error) bool {
	failure, failed := errors.AsType[*Error](err)
	if !failed || !p.trimmed {
		return false
	}
	lacksType := func(d tfplan.Diagnostic) bool { return errtext.UnknownType(d.Summary) }
	if slices.ContainsFunc(failure.Errors(), lacksType) {
		p.untrimmed = true
		return true
	}
	return p.missedType
}

func (p *proxies) close() {
	for _, served := range p.started {
		if served != nil {
			served.Close()
		}
	}
	clear(p.started)
	clear(p.connected)
	_ = scratchdir.Remove(p.shortDir) // It holds only sockets.
	p.shortDir = ""
}
