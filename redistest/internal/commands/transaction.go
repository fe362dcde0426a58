package commands

func transactionCommands() []command {
	return []command{
		{"multi", 1, noScript | immediate, nil, multi},
		{"exec", 1, noScript | immediate, nil, exec},
		{"discard", 1, noScript | immediate, nil, discard},
		{"watch", -2, noScript | immediate, allKeys, watch},
		{"unwatch", 1, noScript, nil, unwatch},
	}
}

func multi(c *client, _ []string) error {
	if c.InTransaction() {
		return errorf("MULTI calls can not be nested")
	}
	c.BeginTransaction()
	c.Out.OK()
	return nil
}

func exec(c *client, _ []string) error {
	if !c.InTransaction() {
		return errorf("EXEC without MULTI")
	}
	return c.Exec()
}

func discard(c *client, _ []string) error {
	if !c.InTransaction() {
		return errorf("DISCARD without MULTI")
	}
	c.EndTransaction()
	c.Out.OK()
	return nil
}

func watch(c *client, args []string) error {
	if c.InTransaction() {
		return errorf("WATCH inside MULTI is not allowed")
	}
	for _, key := range args[1:] {
		c.Watch(key)
	}
	c.Out.OK()
	return nil
}

func unwatch(c *client, _ []string) error {
	c.Unwatch()
	c.Out.OK()
	return nil
}
