package awscall

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// Scope adds what a call's templates may ask about the account to a JSON object.
func (c *Client) Scope(scope []byte) []byte {
	return jsonspan.Style{}.SetKeys(scope, map[string]jsonspan.Value{
		"account": jsonspan.Quote(c.Account), "partition": jsonspan.Quote(c.Partition), "region": jsonspan.Quote(c.Region),
	})
}

// List gives the items of each page of a route's call to yield, which may end it with an error.
func (c *Client) List(ctx context.Context, route *known.Route, scope []byte, yield func(items []jsonspan.Value) error) error {
	if route.Call.Region != "" && route.Call.Region != c.Region {
		return nil
	}
	if err := c.turnPages(ctx, route, scope, yield); err != nil {
		return fmt.Errorf("%s %s: %w", known.APIs()[route.Call.API].ID, route.Call.Operation, err)
	}
	return nil
}

func (c *Client) turnPages(ctx context.Context, route *known.Route, scope []byte, yield func([]jsonspan.Value) error) error {
	call := route.Call
	arguments, hasArguments := route.ArgumentsFor(scope)
	path, hasPath := fillPath(call.Path, scope)
	if !hasArguments || !hasPath {
		return errors.New("a parent lacks a value that the call needs")
	}
	token := ""
	seen := map[string]bool{}
	for !seen[token] {
		seen[token] = true
		r, err := newRequest(call, path, arguments, token)
		if err != nil {
			return err
		}
		body, err := c.send(ctx, call.API, r)
		if err != nil {
			return err
		}
		page, err := readPage(call, body)
		if err != nil {
			return err
		}
		if err := yield(page.Query(route.Items).AsList()); err != nil {
			return err
		}
		token = nextToken(call.Paging, page)
		if token == "" {
			return nil
		}
	}
	return errors.New("its pages go round in a circle")
}

// nextToken is "" on the last page.
func nextToken(paging known.Paging, page jsonspan.Value) string {
	if paging.Token == "" {
		return ""
	}
	if paging.More != "" && !page.Query(paging.More).IsTrue() {
		return ""
	}
	return page.Query(paging.Token).Str()
}
