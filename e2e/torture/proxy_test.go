//go:build unix

package torture

import (
	"net"
	"sync"
	"testing"
)

// drop is one lost connection.
type drop struct {
	request int  // counts from 1, over all connections
	acted   bool // the server gets the request, and only its answer is lost
	lasting bool // nothing gets through afterwards
}

// proxy carries TCP to a test's server. A request is all that a client sends before the server next speaks,
// which fits HTTP and PostgreSQL alike.
type proxy struct {
	address string

	mu       sync.Mutex
	planned  drop
	requests int
	dropped  bool
	// stranded are the server's ends of dropped connections. A server is slow to notice such a loss.
	stranded []net.Conn
}

func startProxy(t *testing.T, target string) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	p := &proxy{address: listener.Addr().String()}
	t.Cleanup(func() {
		_ = listener.Close()
		p.plan(drop{})
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			if server, err := net.Dial("tcp", target); err == nil {
				go p.carry(client, server)
			} else {
				_ = client.Close()
			}
		}
	}()
	return p
}

// plan mends the network and sets the next drop, if any. It reports whether the last one happened.
func (p *proxy) plan(next drop) (dropped bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.stranded {
		_ = conn.Close()
	}
	dropped = p.dropped
	p.planned, p.requests, p.dropped, p.stranded = next, 0, false, nil
	return dropped
}

// count is the number of requests since plan was called.
func (p *proxy) count() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.requests
}

func (p *proxy) carry(client, server net.Conn) {
	var asking, doomed, cut bool // under p.mu
	passes := func(from net.Conn, size int) bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		if from == client && size > 0 && !asking {
			p.requests++
			doomed = p.requests == p.planned.request
		}
		if size > 0 {
			asking = from == client
		}
		due := doomed && (!p.planned.acted || from == server)
		if !cut && (due || p.dropped && p.planned.lasting) {
			cut, p.dropped, p.stranded = true, true, append(p.stranded, server)
			_ = client.Close()
		}
		return !cut
	}
	pump := func(from, to net.Conn) {
		buffer := make([]byte, 64<<10)
		for {
			n, err := from.Read(buffer)
			if !passes(from, n) {
				return
			}
			if _, writeErr := to.Write(buffer[:n]); err != nil || writeErr != nil {
				_, _ = client.Close(), server.Close()
				return
			}
		}
	}
	go pump(server, client)
	pump(client, server)
}
