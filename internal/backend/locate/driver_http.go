package locate

import "github.com/tfsurgeon/tfsurgeon/internal/backend/httpstate"

func init() { drivers = append(drivers, httpstate.Driver) }
