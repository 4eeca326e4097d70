package pg

import (
	"net/url"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// variables give a parameter that the connection string leaves out.
var variables = map[string]string{
	"application_name": "PGAPPNAME", "connect_timeout": "PGCONNECT_TIMEOUT", "dbname": "PGDATABASE", "host": "PGHOST",
	"options": "PGOPTIONS", "passfile": "PGPASSFILE", "password": "PGPASSWORD", "port": "PGPORT", "service": "PGSERVICE",
	"servicefile": "PGSERVICEFILE", "sslcert": "PGSSLCERT", "sslkey": "PGSSLKEY", "sslmode": "PGSSLMODE",
	"sslpassword": "PGSSLPASSWORD", "sslrootcert": "PGSSLROOTCERT", "sslsni": "PGSSLSNI",
	"target_session_attrs": "PGTARGETSESSIONATTRS", "user": "PGUSER",
}

// withOverrides writes the backend's own variables into the string, since pgx reads only those of the process.
func withOverrides(connStr string, s *backend.Settings) string {
	given := allParameters(connStr)
	for key, variable := range variables {
		if given.Get(key) == "" && s.Overrides(variable) {
			connStr = with(connStr, key, s.Getenv(variable))
		}
	}
	return connStr
}

// allParameters includes those that a URL gives before its query.
func allParameters(connStr string) url.Values {
	given := parameters(connStr)
	if !isURL(connStr) {
		return given
	}
	u, err := url.Parse(connStr)
	if err != nil { // It lists several hosts, or pgx will report it.
		given.Set("host", "several")
		return given
	}
	password, _ := u.User.Password()
	parts := map[string]string{"host": u.Hostname(), "port": u.Port(), "user": u.User.Username(), "password": password}
	if len(u.Path) > 1 {
		parts["dbname"] = u.Path[1:]
	}
	for key, part := range parts {
		if part != "" {
			given.Set(key, part)
		}
	}
	return given
}
