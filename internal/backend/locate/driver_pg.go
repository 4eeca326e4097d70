package locate

import "github.com/tfsurgeon/tfsurgeon/internal/backend/pg"

func init() { drivers = append(drivers, pg.Driver) }
