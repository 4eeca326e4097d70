package proxy

import (
	"context"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
)

// madeUpPatience bounds a call about a made-up ID. Some providers wait for minutes for an object that
// they do not find, in case it is new. The 20 s of aws_sqs_queue still fit.
const madeUpPatience = 25 * time.Second

// isAboutMadeUp reports the import of one of the objects, and the read that follows it.
func isAboutMadeUp(madeUp map[Object]bool, method *plugin.Method, request plugin.Message) bool {
	const typeField, idField = 1, 2
	switch {
	case len(madeUp) == 0:
		return false
	case method == plugin.ImportResource:
		return madeUp[Object{Type: string(request.Get(typeField)), ID: string(request.Get(idField))}]
	case method == plugin.ReadResource:
		return madeUp[objectOfRead(request)]
	}
	return false
}

// giveUpAfter answers an import or a read with an error of the provider's kind if it takes too long, so that the run goes on.
func giveUpAfter(ctx context.Context, patience time.Duration, call func(context.Context) (plugin.Message, error)) (plugin.Message, error) {
	// A deadline would be passed on to the provider, which might then report the object as absent.
	bounded, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(patience, cancel)
	defer timer.Stop()
	response, err := call(bounded)
	if err == nil || bounded.Err() == nil || ctx.Err() != nil {
		return response, err
	}
	const diagnosticsField, summaryField = 2, 2
	severityError := plugin.Message{0x08, 0x01}
	diagnostic := severityError.WithText(summaryField, "the provider took too long over a made-up ID")
	return plugin.Message{}.With(diagnosticsField, diagnostic), nil
}
