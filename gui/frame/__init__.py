"""What surrounds the pages: menus, toolbar, sidebar, notices and the status line."""
