# What people see of the server's upkeep
"{actor} changed the key that encrypts secrets": "{actor} cambió la clave que cifra los secretos"
"The server's disk is full or cannot be written, so nothing was saved. Tell its operator.": "El disco del servidor está lleno o no admite escritura, así que no se guardó nada. Avisa a quien lo opera."
"A stored secret can no longer be read, so it must be entered again.": "Ya no se puede leer un secreto guardado, así que hay que introducirlo de nuevo."
