package pg

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const defaultConnectTimeout = 15 * time.Second

// libpqParameters may stand in a URL's query, beside the backend's own settings.
var libpqParameters = []string{
	"application_name", "channel_binding", "connect_timeout", "dbname", "host", "options", "passfile", "password",
	"port", "require_auth", "service", "sslcert", "sslcertmode", "sslkey", "sslmode", "sslnegotiation",
	"sslpassword", "sslrootcert", "sslsni", "target_session_attrs", "user",
}

// foldIntoConnStr turns a URL's parts into conn_str, leaving settings that a backend block could have.
func foldIntoConnStr(s *backend.Settings) error {
	server := s.Take(serverKey)
	if server != "" && s.Has("conn_str") {
		return errors.New("the URL names a server and also has conn_str; drop one")
	}
	for _, key := range libpqParameters {
		if s.Has(key) {
			server = with(cmp.Or(server, s.Text("conn_str", "PG_CONN_STR"), "postgres://"), key, s.Take(key))
		}
	}
	if server != "" {
		s.Set("conn_str", server)
	}
	return nil
}

func isURL(connStr string) bool {
	return strings.HasPrefix(connStr, "postgres://") || strings.HasPrefix(connStr, "postgresql://")
}

// with appends a parameter in the string's own syntax. The last of a name counts.
func with(connStr, key, value string) string {
	if !isURL(connStr) {
		return fmt.Sprintf("%s %s='%s'", connStr, key, strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value))
	}
	separator := "?"
	if strings.Contains(connStr, "?") {
		connStr = strings.TrimSuffix(connStr, "&")
		separator = "&"
	}
	return connStr + separator + key + "=" + strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}

// parameters returns a URL's query, or all the pairs of the keyword syntax.
func parameters(connStr string) url.Values {
	if isURL(connStr) {
		_, query, _ := strings.Cut(connStr, "?")
		values, _ := url.ParseQuery(strings.ReplaceAll(query, "+", "%2B")) // pgx reports a malformed one.
		return values
	}
	values := url.Values{}
	escape := regexp.MustCompile(`\\(.)`)
	for _, pair := range regexp.MustCompile(`(\w+)\s*=\s*(?:'((?:\\.|[^'\\])*)'|((?:\\.|\S)*))`).FindAllStringSubmatch(connStr, -1) {
		values.Set(pair[1], escape.ReplaceAllString(pair[2]+pair[3], "$1"))
	}
	return values
}

// parseConnStr reads a connection string as Terraform's driver, lib/pq, would in the settings' directory and environment.
func parseConnStr(connStr string, s *backend.Settings) (*pgx.ConnConfig, error) {
	if connStr == "" && s.Getenv("PGHOST", "PGDATABASE", "PGSERVICE") == "" {
		return nil, errors.New("no PostgreSQL server is named: give conn_str, or set PG_CONN_STR or PGHOST")
	}
	connStr = withOverrides(connStr, s)
	given := parameters(connStr)
	if given.Has("sslinline") {
		return nil, &backend.UnimplementedError{Type: "pg", Keys: []string{"sslinline"}}
	}
	// pgx alone would look for a Unix socket, which may be another server's.
	if allParameters(connStr).Get("host")+given.Get("service")+s.Getenv("PGHOST", "PGSERVICE") == "" {
		connStr = with(connStr, "host", "localhost")
	}
	// pgx alone would fall back to an unencrypted connection.
	if given.Get("sslmode")+given.Get("service")+s.Getenv("PGSSLMODE", "PGSERVICE") == "" {
		connStr = with(connStr, "sslmode", "require")
	}
	for _, key := range []string{"sslcert", "sslkey", "sslrootcert", "passfile"} {
		if path := given.Get(key); path != "" && path != "system" && !filepath.IsAbs(path) {
			connStr = with(connStr, key, filepath.Join(s.Dir, path))
		}
	}
	config, err := pgx.ParseConfig(connStr)
	if err != nil {
		return nil, withoutConnStr(err)
	}
	for _, key := range []string{"binary_parameters", "disable_prepared_binary_result", "fallback_application_name"} {
		delete(config.RuntimeParams, key) // lib/pq's own, which the server does not know
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, defaultConnectTimeout)
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	return config, nil
}

// withoutConnStr rewords a parse error, in which pgx hides a password only as best it can.
func withoutConnStr(err error) error {
	reason := "it is malformed; percent-encode special characters in a URL, or put a keyword's value in single quotes"
	if parse := new(pgconn.ParseConfigError); errors.As(err, &parse) {
		parse.ConnString = ""
		if _, text, found := strings.Cut(parse.Error(), "`: "); found && !strings.HasPrefix(text, "failed to parse as") {
			reason = text
		}
	}
	return errors.New("the PostgreSQL connection string cannot be used: " + reason)
}
