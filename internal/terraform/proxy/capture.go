package proxy

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
)

// This file learns a provider's configuration as Terraform evaluates it, so that we need no evaluator.

// CaptureType is a data source that the proxy adds to the schema of a run that captures. Its one argument is id.
// Reading it notes, under that ID, the configuration of the provider instance that it belongs to.
const CaptureType = "tfsurgeon_capture"

func captureSchema() plugin.Message {
	const (
		name, attributeType, required = 1, 2, 4
		attributes, block             = 2, 2
		key, value                    = 1, 2
	)
	id := plugin.Message{}.WithText(name, "id").WithText(attributeType, `"string"`).WithNumber(required, 1)
	schema := plugin.Message{}.With(block, plugin.Message{}.With(attributes, id))
	return plugin.Message{}.With(plugin.DataSourceSchemas, plugin.Message{}.WithText(key, CaptureType).With(value, schema))
}

func isAboutCapture(method *plugin.Method, request plugin.Message) bool {
	const typeField = 1
	return (method == plugin.ValidateDataSource || method == plugin.ReadDataSource) && string(request.Get(typeField)) == CaptureType
}

func (p *Proxy) capture(configured *instance, method *plugin.Method, request plugin.Message) plugin.Message {
	const configField, stateField = 2, 1
	if method != plugin.ReadDataSource || configured == nil {
		return nil
	}
	config := request.Get(configField)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.captured[idIn(config.Get(plugin.InMsgpack))] = configured.request
	return plugin.Message{}.With(stateField, config)
}

// Configured is the provider with one configuration. It works until the proxy is closed, between runs.
type Configured struct {
	proxy   *Proxy
	request plugin.Message
}

// Captured is nil unless a run has read the data source with that ID.
func (p *Proxy) Captured(id string) *Configured {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.captured[id] == nil {
		return nil
	}
	return &Configured{p, p.captured[id]}
}

// instance starts another process if the one that had the configuration has been stopped.
func (c *Configured) instance(ctx context.Context) (*instance, error) {
	in, response, err := c.proxy.pool.configure(ctx, c.request)
	if err != nil {
		return nil, err
	}
	return in, plugin.Configure.Objection(response)
}

// Call makes one call.
func (c *Configured) Call(ctx context.Context, method *plugin.Method, request plugin.Message) (plugin.Message, error) {
	in, err := c.instance(ctx)
	if err != nil {
		return nil, err
	}
	return c.proxy.ask(ctx, in, method, request)
}

// Stream makes a call that has many messages in its response.
func (c *Configured) Stream(ctx context.Context, method *plugin.Method, request plugin.Message, yield func(plugin.Message) error) error {
	in, err := c.instance(ctx)
	if err != nil {
		return err
	}
	return in.started.Load().Stream(ctx, method, request, yield)
}

// Request is the one that configures it.
func (c *Configured) Request() plugin.Message { return c.request }
