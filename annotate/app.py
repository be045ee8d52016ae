"""The judge app: pages for workers and the owner's dashboard. It loads no model."""

from annotate import entry, judge, owner
from annotate.web import StudyApp
from study.folder import Study
from study.store.desk import Desk


def create_app(study: Study) -> StudyApp:
    app = StudyApp(study)
    app.extensions["desk"] = Desk(study.database, study.settings.serve)
    for audience in (entry, judge, owner):
        app.register_blueprint(audience.blueprint)
    return app
