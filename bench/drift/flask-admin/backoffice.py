"""The back office that both releases serve. Its data goes in the current directory."""

import os
import sys
from pathlib import Path

import sqlalchemy as sa
from flask import Flask, flash, redirect, request, session
from flask_admin import Admin, AdminIndexView, expose
from flask_admin.contrib.fileadmin import FileAdmin
from flask_admin.contrib.sqla import ModelView
from flask_admin.menu import MenuLink
from sqlalchemy import orm
from sqlalchemy.ext.declarative import declarative_base
from wtforms import Form, PasswordField, StringField

LOGIN = """{% extends 'admin/master.html' %}{% import 'admin/lib.html' as lib with context %}
{% block body %}<form method="POST">{{ lib.render_form_fields(form) }}
<button type="submit" class="btn btn-primary">Log in</button></form>{% endblock %}"""

Base = declarative_base()


class Customer(Base):
    __tablename__ = "customer"
    id = sa.Column(sa.Integer, primary_key=True)
    name = sa.Column(sa.String(80), nullable=False)
    email = sa.Column(sa.String(80), nullable=False)
    city = sa.Column(sa.String(80))
    active = sa.Column(sa.Boolean, default=True)
    contacts = orm.relationship("Contact", backref="customer", cascade="all, delete-orphan")


class Contact(Base):
    __tablename__ = "contact"
    id = sa.Column(sa.Integer, primary_key=True)
    customer_id = sa.Column(sa.ForeignKey("customer.id"))
    phone = sa.Column(sa.String(20))


class Product(Base):
    __tablename__ = "product"
    id = sa.Column(sa.Integer, primary_key=True)
    title = sa.Column(sa.String(80), nullable=False)
    stock = sa.Column(sa.Integer)


class UnsavedSession(orm.Session):
    """Keeps no write beyond its request, so that no test can change what the next one sees."""

    def commit(self):
        self.flush()


class LoginForm(Form):
    username = StringField("Username")
    password = PasswordField("Password")


class Protected:
    def is_accessible(self):
        return "user" in session

    def inaccessible_callback(self, name, **kwargs):
        return redirect("/admin/login/")


class Home(AdminIndexView):
    @expose("/login/", methods=("GET", "POST"))
    def login(self):
        form = LoginForm(request.form)
        if request.method == "POST":
            if form.username.data == form.password.data == "admin":
                session["user"] = "admin"
                return redirect("/admin/")
            flash("Invalid username or password.", "error")
        return self.render(app.jinja_env.from_string(LOGIN), form=form)

    @expose("/logout/")
    def logout(self):
        session.clear()
        return redirect("/admin/login/")


class Customers(Protected, ModelView):
    can_export = can_view_details = can_set_page_size = True
    column_default_sort = "id"
    column_descriptions = {"email": "Invoices go to this address."}
    column_filters = ["city", "active"]
    column_searchable_list = ["name", "email"]
    inline_models = [Contact]
    page_size = 20


class Products(Protected, ModelView):
    create_modal = edit_modal = True
    column_editable_list = ["stock"]


class Documents(Protected, FileAdmin):
    can_delete = can_rename = False


class Logout(Protected, MenuLink):
    pass


engine = sa.create_engine("sqlite:///data.sqlite3")
Base.metadata.create_all(engine)
seed = orm.Session(bind=engine)
for i in range(25):
    name = ["Alder", "Birch", "Cedar", "Maple", "Willow"][i % 5] + " " + ["Foods", "Labs", "Media", "Tools", "Works"][i // 5]
    email = name.lower().replace(" ", ".") + "@example.com"
    seed.add(Customer(name=name, email=email, city=["Oslo", "Lyon", "Porto", "Graz"][i % 4], active=i % 3 != 2))
seed.add_all(Product(title=title, stock=stock) for title, stock in [("Desk", 4), ("Chair", 12), ("Lamp", 30)])
seed.commit()
seed.close()
Path("documents/contracts").mkdir(parents=True)
Path("documents/contracts/alder.txt").write_text("Signed.\n")

db = orm.scoped_session(orm.sessionmaker(bind=engine, class_=UnsavedSession))
app = Flask(__name__)
app.secret_key = "for-tests-only"
app.teardown_request(lambda error: db.remove())
admin = Admin(app, name="Back Office", index_view=Home())
admin.add_view(Customers(Customer, db, name="Customers"))
admin.add_view(Products(Product, db, name="Products", category="Catalog"))
admin.add_view(Documents(os.path.abspath("documents"), name="Documents", endpoint="documents"))
admin.add_link(Logout("Log out", url="/admin/logout/"))
app.run("127.0.0.1", int(sys.argv[1]))
