"""Why is it blank? One answer from all witnesses."""
