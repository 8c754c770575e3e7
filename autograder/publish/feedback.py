"""A student's feedback page. It draws on their result and the TA's work, and on nothing secret."""

from ..marks import Marks
from ..marks.history import graded_exercises
from ..model.course import Course
from ..model.display import as_html
from .rendering import TEMPLATES

WORDS = {
    "fr": {
        "provisional": "Note provisoire : il reste des réponses rédigées à corriger.",
        "incomplete": "Votre travail n’a pas pu être noté en entier de façon automatique. "
        "Ce n’est pas un zéro : l’équipe enseignante va l’examiner.",
        "late": "Travail remis en retard : cette note ne tient pas compte de la pénalité de {} %.",
        "summary": "Vos points",
        "exercises": "Exercices",
        "written": "Réponses rédigées",
        "pending": "en attente",
        "code": "Votre code",
        "comment": "Commentaire de l’équipe enseignante",
        "by_hand": "Note attribuée par l’équipe enseignante.",
        "automatic": "La correction automatique donnait {} / {} :",
        "no_answer": "Aucune réponse trouvée.",
        "file": "Fichier corrigé :",
    },
    "en": {
        "provisional": "Provisional mark: some written answers are still to be marked.",
        "incomplete": "Not all of your work could be graded automatically. "
        "This is not a zero: the teaching team will look at it.",
        "late": "Handed in late: this mark is before the penalty of {}%.",
        "summary": "Your points",
        "exercises": "Exercises",
        "written": "Written answers",
        "pending": "pending",
        "code": "Your code",
        "comment": "Comment from the teaching team",
        "by_hand": "Marked by the teaching team.",
        "automatic": "Automatic grading gave {} / {}:",
        "no_answer": "No answer was found.",
        "file": "Graded file:",
    },
}


def feedback_page(course: Course, marks: Marks, language: str) -> str:
    graded = graded_exercises(marks.result)
    return TEMPLATES.get_template("feedback.html").render(
        course=course,
        marks=marks,
        result=marks.result,
        verdicts={name: as_html(exercise, language) for name, exercise in graded.items()},
        language=language,
        words=WORDS[language],
    )
