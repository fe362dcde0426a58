package commands

func setCommands() []command {
	return []command{}
}
