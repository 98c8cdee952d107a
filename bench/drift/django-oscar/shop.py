"""A bookshop on django-oscar, with its stock templates. usage: shop.py PORT"""

import sys
from decimal import Decimal

import django
import oscar
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.urls import URLResolver, include, path
from oscar import defaults

BOOKS = [
    ("Atlas of Rivers", "Reference > Maps", "24.00", 12),
    ("Bread at Home", "Reference > Cookery", "15.50", 30),
    ("Cold Harbour", "Fiction", "8.99", 40),
    ("Distant Bells", "Fiction", "7.25", 40),
    ("Empty Orchard", "Fiction", "9.00", 0),
    ("Field Guide to Moths", "Reference", "19.00", 8),
    ("Glass Mountain", "Fiction", "6.50", 25),
    ("Herbs in Winter", "Reference > Cookery", "12.00", 15),
]

# The new release lists the catalogue from the search index, with filters that the simple backend lacks.
INDEXED = oscar.VERSION[0] >= 3
WHOOSH = {"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": "index"}
SIMPLE = {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}

urlpatterns: list[URLResolver] = []


def configure() -> None:
    processors = [
        "django.template.context_processors.request",
        "django.template.context_processors.i18n",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
        "oscar.apps.search.context_processors.search_form",
        "oscar.apps.checkout.context_processors.checkout",
        "oscar.apps.communication.notifications.context_processors.notifications",
        "oscar.core.context_processors.metadata",
    ]
    options = {name: value for name, value in vars(defaults).items() if name.isupper()}
    options |= {"OSCAR_SHOP_NAME": "Bookshop", "OSCAR_PRODUCTS_PER_PAGE": 6}
    settings.configure(
        **options,
        DEBUG=True,
        SECRET_KEY="bench",
        SITE_ID=1,
        ROOT_URLCONF=__name__,
        USE_TZ=True,
        LANGUAGE_CODE="en-gb",
        LANGUAGES=[("en-gb", "British English")],
        STATIC_URL="/static/",
        MEDIA_URL="/media/",
        MEDIA_ROOT="media",
        INSTALLED_APPS=[*oscar.INSTALLED_APPS, "sorl.thumbnail"],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "shop.db"}},
        DEFAULT_AUTO_FIELD="django.db.models.AutoField",
        EMAIL_BACKEND="django.core.mail.backends.dummy.EmailBackend",
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        AUTHENTICATION_BACKENDS=["oscar.apps.customer.auth_backends.EmailBackend"],
        LOGIN_REDIRECT_URL="/catalogue/",
        HAYSTACK_CONNECTIONS={"default": WHOOSH if INDEXED else SIMPLE},
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
            "oscar.apps.basket.middleware.BasketMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "OPTIONS": {
                    "context_processors": processors,
                    "loaders": [("django.template.loaders.cached.Loader", ["django.template.loaders.app_directories.Loader"])],
                },
            }
        ],
    )
    django.setup()
    # The tables are made straight from the models, which is far quicker than migrating.
    settings.MIGRATION_MODULES = {app.label: None for app in apps.get_app_configs()}
    urlpatterns.append(path("i18n/", include("django.conf.urls.i18n")))
    urlpatterns.append(path("", include(apps.get_app_config("oscar").urls[0])))


def seed() -> None:
    from oscar.apps.catalogue.categories import create_from_breadcrumbs

    model = apps.get_model
    users = model("auth.User").objects
    users.create_superuser("manager", "manager@example.com", "bookshop", first_name="Mia", last_name="Lund")
    for name in ("Ada", "Ben", "Cleo"):
        users.create_user(name.lower(), f"{name.lower()}@example.com", "bookshop", first_name=name, last_name="Reader")
    model("address.Country").objects.create(iso_3166_1_a2="GB", printable_name="United Kingdom", is_shipping_country=True)
    book = model("catalogue.ProductClass").objects.create(name="Book")
    partner = model("partner.Partner").objects.create(name="Northern Books")
    for number, (title, category, price, stock) in enumerate(BOOKS, 1):
        product = book.products.create(title=title, upc=f"97800000000{number:02}", description=f"All about {title}.")
        product.categories.add(create_from_breadcrumbs(category))
        record = product.stockrecords.create(partner=partner, partner_sku=f"NB-{number}", num_in_stock=stock)
        record.price = record.price_excl_tax = Decimal(price)  # The field has another name in each release.
        record.save()


def index() -> None:
    from haystack import connections

    search, product = connections["default"], apps.get_model("catalogue.Product")
    # Newest first, so that both releases show the same books on a page.
    search.get_backend().update(search.get_unified_index().get_index(product), product.objects.order_by("-date_created"))


def main(port: str) -> None:
    configure()
    call_command("migrate", run_syncdb=True, verbosity=0)
    seed()
    if INDEXED:
        index()
    call_command("runserver", f"127.0.0.1:{port}", use_reloader=False)


if __name__ == "__main__":
    main(sys.argv[1])
