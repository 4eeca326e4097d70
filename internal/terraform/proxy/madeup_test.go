package proxy

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
)

func TestOnlyAMadeUpIDIsBounded(t *testing.T) {
	t.Parallel()
	madeUp := map[Object]bool{{Type: "queue", ID: "twin"}: true}
	for id, want := range map[string]bool{"twin": true, "real": false} {
		request := plugin.Message{}.With(1, []byte("queue")).With(2, []byte(id))
		if got := isAboutMadeUp(madeUp, plugin.ImportResource, request); got != want {
			t.Errorf("%s: bounded is %t", id, got)
		}
	}
}

func TestASlowCallBecomesAnErrorOfItsObject(t *testing.T) {
	t.Parallel()
	hang := func(ctx context.Context) (plugin.Message, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	response, err := giveUpAfter(t.Context(), time.Millisecond, hang)
	for _, method := range []*plugin.Method{plugin.ImportResource, plugin.ReadResource} {
		if err != nil || method.Objection(response) == nil {
			t.Errorf("got %q and %v", response, err)
		}
	}
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	if _, err := giveUpAfter(interrupted, time.Hour, hang); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupt gave %v", err)
	}
}
