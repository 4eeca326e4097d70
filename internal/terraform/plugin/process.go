// Package plugin starts a provider and calls it over protocol 5 or 6, in messages that stay encoded.
// It has no way to make a call that changes infrastructure.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"
)

// Program says how to start a provider.
type Program struct {
	Executable string
	// Type is the last part of its source, such as "aws".
	Type string
	// Dir and Env are those that Terraform would give it.
	Dir string
	Env []string
	// SocketDir is a private folder, whose path is no longer than LongestSocketDir.
	SocketDir string
}

// LongestSocketDir leaves room, within macOS's limit on a socket's path, for the names that go-plugin adds.
const LongestSocketDir = 103 - len("/plugin-dir4294967295/plugin4294967295")

// Process is a running provider. It is safe for concurrent use.
type Process struct {
	Protocol int

	client *goplugin.Client
	conn   *grpc.ClientConn
	crash  *crashLog
}

// handshake is what every provider expects of Terraform.
var handshake = goplugin.HandshakeConfig{
	MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
	MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
}

// Start returns once the provider answers. The caller must Stop it.
func Start(program Program) (*Process, error) {
	p := &Process{crash: &crashLog{}}
	p.client = goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig:  handshake,
		VersionedPlugins: map[int]goplugin.PluginSet{5: {}, 6: {}},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		AutoMTLS:         !program.sets("TF_DISABLE_PLUGIN_TLS"),
		UnixSocketConfig: &goplugin.UnixSocketConfig{TempDir: program.SocketDir},
		SkipHostEnv:      true,
		Logger:           hclog.New(&hclog.LoggerOptions{Level: hclog.Off}),
		Stderr:           p.crash,
		SyncStderr:       p.crash,
		RunnerFunc: func(_ hclog.Logger, prepared *exec.Cmd, _ string) (runner.Runner, error) {
			return newChild(program, prepared.Env)
		},
	})
	client, err := p.client.Client()
	overGRPC, ok := client.(*goplugin.GRPCClient)
	if err != nil || !ok {
		p.Stop()
		return nil, fmt.Errorf("cannot start %s: %w", filepath.Base(program.Executable), errors.Join(err, p.crash.err()))
	}
	p.conn = overGRPC.Conn
	p.Protocol = p.client.NegotiatedVersion()
	return p, nil
}

func (p Program) sets(variable string) bool {
	return slices.ContainsFunc(p.Env, func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return name == variable && value != ""
	})
}

// environ makes the provider cheaper to run. It switches its logs off. Left alone it writes every level, for Terraform to filter.
func (p Program) environ() []string {
	env := slices.Clone(p.Env)
	own := "TF_LOG_PROVIDER_" + strings.ToUpper(strings.ReplaceAll(p.Type, "-", "_"))
	for _, name := range []string{own, "TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_MUX", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_SDK_HELPER_SCHEMA"} {
		env = append(env, name+"=off")
	}
	// A large provider spends much of its short life collecting while it builds its schemas.
	if !p.sets("GOGC") {
		env = append(env, "GOGC=300")
	}
	return env
}

// Call makes one call. An error is gRPC's own, with its status; what the provider objects to is in the response.
func (p *Process) Call(ctx context.Context, method *Method, request Message) (Message, error) {
	var response Message
	err := p.conn.Invoke(ctx, method.path(p.Protocol), &request, &response, grpc.ForceCodec(Codec{}))
	return response, err
}

// Stream makes a call whose response is a stream, and ends it if yield fails.
func (p *Process) Stream(ctx context.Context, method *Method, request Message, yield func(Message) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := p.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, method.path(p.Protocol), grpc.ForceCodec(Codec{}))
	if err != nil {
		return err
	}
	if err := errors.Join(stream.SendMsg(&request), stream.CloseSend()); err != nil {
		return err
	}
	for {
		var event Message
		err := stream.RecvMsg(&event)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := yield(event); err != nil {
			return err
		}
	}
}

// Exited reports a process that has ended.
func (p *Process) Exited() bool { return p.client.Exited() }

// Stop ends the process, and waits for that.
func (p *Process) Stop() { p.client.Kill() }

// Crash is the panic that ended a stopped process, with its stack, or "".
func (p *Process) Crash() string { return p.crash.String() }
