from inboxes import mail_server


def test_a_mail_goes_to_a_connections_address_and_links_to_the_run(airflow, serve):
    site = serve({"/": "<h1>one</h1>"})
    with mail_server() as mailbox:
        connection = {"connection_id": "pagemodel_notify_desk", "conn_type": "generic", "password": mailbox.address()}
        airflow.api.call("POST", "/connections", connection)
        airflow.add(mailed=f"engine: http\nnotify: {{to: desk}}\nsteps: [goto: {site.url}, extract: {{title: h1}}]")
        airflow.trigger("mailed").succeeds()
    [mail] = mailbox.mails
    [(run,)] = airflow.sql("select id from pagemodel.runs where model = 'mailed'")
    assert mail["Subject"] == "mailed: 1 added"
    assert f"{airflow.stack.url.rstrip('/')}/pagemodel/runs/{run}" in mail.get_content()
